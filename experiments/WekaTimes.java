import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;
import weka.attributeSelection.BestFirst;
import weka.attributeSelection.CfsSubsetEval;
import weka.classifiers.bayes.NaiveBayes;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Prints the CPU seconds of J48, CFS and kernel naive Bayes for each pair of ARFF files: train, test. */
public class WekaTimes {
    static Instances read(String path) throws Exception {
        Instances data = new Instances(new FileReader(path));
        data.setClassIndex(data.numAttributes() - 1);
        return data;
    }

    /** The best of three runs, on this thread alone: compilation and garbage collection are not charged. */
    static double seconds(Callable<Object> work) throws Exception {
        long best = Long.MAX_VALUE;
        for (int run = 0; run < 3; run++) {
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            work.call();
            best = Math.min(best, ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start);
        }
        return best / 1e9;
    }

    public static void main(String[] paths) throws Exception {
        for (int k = 0; k < paths.length; k += 2) {
            Instances train = read(paths[k]), test = read(paths[k + 1]);
            double tree = seconds(() -> {
                new J48().buildClassifier(train);
                return null;
            });
            double selection = seconds(() -> {
                CfsSubsetEval merit = new CfsSubsetEval();
                merit.buildEvaluator(train);
                return merit.postProcess(new BestFirst().search(merit, train));
            });
            double bayes = seconds(() -> {
                NaiveBayes model = new NaiveBayes();
                model.setUseKernelEstimator(true);
                model.buildClassifier(train);
                for (int row = 0; row < test.numInstances(); row++) {
                    model.distributionForInstance(test.instance(row));
                }
                return null;
            });
            System.out.println(tree + " " + selection + " " + bayes);
        }
    }
}
