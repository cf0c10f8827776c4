import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;
import weka.attributeSelection.BestFirst;
import weka.attributeSelection.CfsSubsetEval;
import weka.classifiers.Classifier;
import weka.classifiers.bayes.NaiveBayes;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/**
 * Takes an ARFF file of test rows, then some of training rows. For each of those it prints the CPU seconds of
 * J48, CFS and kernel naive Bayes, each with a figure of its result: the mean support, or the features selected.
 */
public class WekaTimes {
    static Instances read(String path) throws Exception {
        Instances data = new Instances(new FileReader(path));
        data.setClassIndex(data.numAttributes() - 1);
        return data;
    }

    /** Prints the best of three runs, on this thread alone: compilation and garbage collection are not charged. */
    static <T> T timed(Callable<T> work) throws Exception {
        long best = Long.MAX_VALUE;
        T value = null;
        for (int run = 0; run < 3; run++) {
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            value = work.call();
            best = Math.min(best, ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start);
        }
        System.out.println(best / 1e9);
        return value;
    }

    static double meanSupport(Classifier model, Instances test) throws Exception {
        double sum = 0;
        for (int row = 0; row < test.numInstances(); row++) {
            sum += model.distributionForInstance(test.instance(row))[1];
        }
        return sum / test.numInstances();
    }

    public static void main(String[] paths) throws Exception {
        Instances test = read(paths[0]);
        for (int k = 1; k < paths.length; k++) {
            Instances train = read(paths[k]);
            J48 tree = timed(() -> {
                J48 model = new J48();
                model.buildClassifier(train);
                return model;
            });
            System.out.println(meanSupport(tree, test));
            int[] selected = timed(() -> {
                CfsSubsetEval merit = new CfsSubsetEval();
                merit.buildEvaluator(train);
                return merit.postProcess(new BestFirst().search(merit, train));
            });
            System.out.println(selected.length);
            double support = timed(() -> {
                NaiveBayes model = new NaiveBayes();
                model.setUseKernelEstimator(true);
                model.buildClassifier(train);
                return meanSupport(model, test);
            });
            System.out.println(support);
        }
    }
}
